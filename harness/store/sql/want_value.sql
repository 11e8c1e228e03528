INSERT INTO wanted (axis, value) VALUES (:axis, ifnull(:text, :number));
