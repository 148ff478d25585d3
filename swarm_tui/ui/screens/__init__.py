"""The screens that lead to a run: home, the launch form and the picker of nodes."""
