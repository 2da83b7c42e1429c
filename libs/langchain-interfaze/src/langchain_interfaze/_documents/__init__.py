"""The loader, the extractor, the retriever and the toolkit."""
