"""The app's navigation. Start it with `subevent app` or `streamlit run app.py`."""

import streamlit as st

from subevent_core import paths, ui
from subevent_core.ui.shell.access import Guard

PAGES = {
    "Explore": [
        ("predict", "Predict", "account_tree"),
        ("alignment", "Alignment", "conversion_path"),
        ("case_studies", "Case studies", "menu_book"),
        ("coreference", "Dutch coreference", "join"),
        ("collection", "Collections", "folder_open"),
    ],
    "Evaluate": [
        ("error_analysis", "Error analysis", "troubleshoot"),
        ("compare", "Compare", "compare_arrows"),
        ("corpora", "Corpora", "database"),
        ("experiments", "Experiments", "science"),
    ],
}


def main() -> None:
    ui.frame()
    sections = {
        section: [
            st.Page(paths.PROJECT / "pages" / f"{name}.py", title=title, icon=f":material/{icon}:")
            for name, title, icon in pages
        ]
        for section, pages in PAGES.items()
    }
    page = st.navigation(sections)
    ui.sidebar()
    ui.follow_text()
    with ui.errors():
        page.run()
    ui.show_text()


guard = Guard()
# Given a script and not a function, Streamlit would run a file in pages/ on its own whenever
# a deep link is the first request.
app = st.App(main, middleware=guard.middleware, lifespan=guard.lifespan)

if __name__ == "__main__":  # As Streamlit's AppTest runs this file.
    main()
