"""Media: from a URL, data URI, base64, bytes or path to a content part."""
