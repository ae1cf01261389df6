"""The functions for programs. `phraseproj_cp.__all__` names the public ones."""
