"""The referee's core: commands and the time go in, writes and mail come out. No I/O and no clock."""
