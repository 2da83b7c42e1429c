"""What a conversation holds beside its replies: files that were read, and the names of others."""
