"""The mediation service. It joins the server, the council's rules and the advisor."""
