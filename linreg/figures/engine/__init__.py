"""Charts and scenes, and the web code that draws them."""
