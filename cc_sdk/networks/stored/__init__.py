"""Earlier networks, which are needed to open the files and recipes that users stored with them."""
