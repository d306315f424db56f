from tpreport.cli import main

main()
