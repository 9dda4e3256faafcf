"""Turning what a user names, such as a file or a house bot, into something that plays."""
