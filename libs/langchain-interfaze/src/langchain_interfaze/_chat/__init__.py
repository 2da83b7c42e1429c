"""`ChatInterfaze`, and its translations between LangChain and core."""
