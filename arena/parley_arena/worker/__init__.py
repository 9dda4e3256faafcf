"""The host's process that plays what entrants hand in: prompts and uploads.

The referee never times these seats out. So when the provider is down, the cap is reached or this process is
gone, their matches simply wait.
"""
