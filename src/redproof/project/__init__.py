"""What any repository has, whatever its language: settings, paths and the two trees of a change."""
