import sys

from phraseproj_cp.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
