"""The loader, the retriever and the toolkit."""
