"""Gets every wanted page of a PDF read: cut here if it can be, or else asked for by range."""
