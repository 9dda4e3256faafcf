"""Running a server, and calling one."""
