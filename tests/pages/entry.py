"""AppTest draws nothing of an ``st.App``, so this runs the app's function as a plain script."""

from app import main

main()
