"""`ocr train`: the material, the loop and the run's folder. Networks and losses belong to the plugins."""
