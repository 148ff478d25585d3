from swarm_tui.cli.main import main

main()
