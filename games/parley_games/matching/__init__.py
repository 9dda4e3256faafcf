"""Resolves people's constraints and the options' tags into rows of a grid, before a council begins.

It is no part of the rules. It lives beside them because a server, which may not import a bot, has to read
scenario files and open matches that were stored without a grid.
"""
