"""Page numbers: as people write them, and as the service gives them."""
