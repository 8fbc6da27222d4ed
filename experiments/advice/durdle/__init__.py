"""What Quick & Durdle must do at buyers' tables, and the house rules that may get it there."""
