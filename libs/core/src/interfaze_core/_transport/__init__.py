"""The transport: sends requests through the openai SDK, retries them and reads replies."""
