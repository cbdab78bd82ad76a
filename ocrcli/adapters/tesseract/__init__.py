"""`ocr-tesseract`, which takes the command line of Tesseract 5 and writes its formats."""
