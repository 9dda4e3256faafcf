"""The referee, its stores and buses, and the web gateway. Its public surface is the network."""
