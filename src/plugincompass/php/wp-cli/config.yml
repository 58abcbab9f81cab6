require:
  - load.php
