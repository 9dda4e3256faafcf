"""The network side: WebSockets for bots and spectators, and the HTTP API."""
