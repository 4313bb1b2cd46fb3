"""Every experiment's result, beside the papers' figures."""

import streamlit as st

from subevent_core import ui
from subevent_core.ui.alignment.link import Address
from subevent_core.ui.experiments import views

st.title("Experiments", anchor=False)
st.caption("Results of real runs. Your own appear here when `subevent train` has written them.")

link = Address()
link.write()
result = views.choose(link)
st.markdown(ui.plain(result.method))
views.figure(link, result)
views.table(result)
