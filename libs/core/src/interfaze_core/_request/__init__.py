"""Request building: from messages and options to what is sent. Nothing here uses the network."""
