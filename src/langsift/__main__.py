from langsift.cli import main

main()
