"""The strategist's sparring partners, and the scripts that fit and measure it. Not part of the wheel."""
