from mmm.cli import main

main()
