"""The script that Streamlit runs for every page.

It must not lie beside ``pages``: a cold server would then run a linked page without the shell.
"""

from mlcore.ui.shell import navigation

if __name__ == "__main__":
    navigation.run()
