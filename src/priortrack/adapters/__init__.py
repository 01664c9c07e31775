"""Our trackers behind the interfaces of other people's tools."""
