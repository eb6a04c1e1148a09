from labconsole.cli import main

main()
