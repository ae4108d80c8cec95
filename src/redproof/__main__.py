from redproof.cli.main import main

main()
