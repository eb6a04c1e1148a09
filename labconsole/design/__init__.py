"""From presets to a plan."""
