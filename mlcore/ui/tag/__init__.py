"""The Tag page: finish a partly tagged sheet, and review the tags that look wrong."""
