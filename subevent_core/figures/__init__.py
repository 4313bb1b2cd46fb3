"""Plotly figures, pyvis networks and HTML, as pure functions of results."""
