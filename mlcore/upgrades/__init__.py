"""The steps that bring a stored file to its format's newest version, a module for each format.

They run when a file is opened, and work on plain values. So a reader knows only the newest version.
"""
