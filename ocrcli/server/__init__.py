"""`ocr serve`: the service over HTTP. It needs the extra `serve`."""
