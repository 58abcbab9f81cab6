from plugincompass.cli import main

main()
