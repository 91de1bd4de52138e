from epicore.cli.main import main

raise SystemExit(main())
