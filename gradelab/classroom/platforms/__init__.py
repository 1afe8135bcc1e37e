"""The formats of learning platforms: downloads, rosters, uploads and feedback."""
