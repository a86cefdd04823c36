from tdsignal.cli.main import main

main()
