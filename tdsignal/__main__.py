from tdsignal.cli.process import main

main()
