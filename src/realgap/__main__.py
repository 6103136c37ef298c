from realgap.cli import main

main()
