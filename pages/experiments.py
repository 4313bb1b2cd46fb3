"""Every experiment's result, beside the papers' figures."""

import streamlit as st

from subevent_core import ui
from subevent_core.ui import experiments

st.title("Experiments", anchor=False)
st.caption("Results of real runs. Your own appear here when `subevent train` has written them.")

result = experiments.choose()
st.markdown(ui.plain(result.method))
experiments.figure(result)
experiments.table(result)
