from langsift.cli import program

program()
