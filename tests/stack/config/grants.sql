CREATE DATABASE IF NOT EXISTS wordpress;
CREATE USER IF NOT EXISTS wordpress@localhost IDENTIFIED BY '@password@';
GRANT ALL ON @databases@.* TO wordpress@localhost;
