from mini_trellis.cli.launcher import main

if __name__ == "__main__":
    main()
