"""Who may use which name: identities, rosters and the connections that are signed in."""
