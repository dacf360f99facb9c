BEGIN TRANSACTION;
CREATE TABLE account (
	id INTEGER NOT NULL, 
	password_hash TEXT, 
	link_nonce TEXT, 
	link_expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_account PRIMARY KEY (id)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE batches (
	id INTEGER NOT NULL, 
	purpose TEXT NOT NULL, 
	recruiter TEXT NOT NULL, 
	study_id TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	paid_at DOUBLE, 
	CONSTRAINT pk_batches PRIMARY KEY (id)
);
CREATE TABLE claims (
	pseudonym TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	recruiter TEXT NOT NULL, 
	person_id TEXT NOT NULL, 
	session_id TEXT NOT NULL, 
	study_id TEXT NOT NULL, 
	complete BOOLEAN NOT NULL, 
	cents INTEGER NOT NULL, 
	held BOOLEAN NOT NULL, 
	CONSTRAINT pk_claims PRIMARY KEY (pseudonym)
);
CREATE TABLE erasures (
	pseudonym TEXT NOT NULL, 
	scrubbed BOOLEAN NOT NULL, 
	CONSTRAINT pk_erasures PRIMARY KEY (pseudonym)
);
CREATE TABLE finished_steps (
	run_id INTEGER NOT NULL, 
	step_index INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	failed_attention_checks INTEGER NOT NULL, 
	finished_at DOUBLE NOT NULL, 
	CONSTRAINT pk_finished_steps PRIMARY KEY (run_id, step_index), 
	CONSTRAINT fk_finished_steps_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "finished_steps" VALUES(1,0,'asteroids','{"belt":7,"y":291,"integrity":3753,"score":2800,"best":2800,"slow":0,"left":false,"skipped":false,"moments":[6,2.6517,1.28979545]}',0,1.79890201673448085783e+09);
INSERT INTO "finished_steps" VALUES(1,1,'bart','{"trial":3,"total":13,"hidden":false,"last":{"trial":2,"steps":7,"failed":false,"pot":8},"rung":0}',0,1.79890201687726497643e+09);
INSERT INTO "finished_steps" VALUES(1,2,'free-choice','{"trial":4,"total":305,"hidden":false,"last":{"trial":3,"option":"free","arm":"a","outcomes":{"a":9,"b":-9}},"option":null}',0,1.79890201689823818207e+09);
INSERT INTO "finished_steps" VALUES(1,3,'audit','{"page":1,"tally":{"ms":4747,"answered":1,"likert":1,"options":[3],"failed":0,"honeypot":false}}',0,1.79890201694307041166e+09);
INSERT INTO "finished_steps" VALUES(1,4,'predator','{"trial":5,"total":9,"hidden":false,"last":{"trial":4,"steps":1,"failed":true,"pot":0},"rung":0}',0,1.7989020170376985073e+09);
INSERT INTO "finished_steps" VALUES(2,0,'asteroids','{"belt":7,"y":291,"integrity":3753,"score":2800,"best":2800,"slow":0,"left":false,"skipped":false,"moments":[6,2.6517,1.28979545]}',0,1.79890201714751076693e+09);
CREATE TABLE identities (
	run_id INTEGER NOT NULL, 
	recruiter TEXT NOT NULL, 
	person_id TEXT NOT NULL, 
	session_id TEXT NOT NULL, 
	study_id TEXT NOT NULL, 
	CONSTRAINT pk_identities PRIMARY KEY (run_id), 
	CONSTRAINT fk_identities_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE, 
	CONSTRAINT uq_identities_recruiter UNIQUE (recruiter, person_id)
);
INSERT INTO "identities" VALUES(1,'prolific','finished','s1','study1');
INSERT INTO "identities" VALUES(2,'prolific','midway','s2','study1');
CREATE TABLE log (
	id INTEGER NOT NULL, 
	at DOUBLE NOT NULL, 
	origin TEXT NOT NULL, 
	action TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	CONSTRAINT pk_log PRIMARY KEY (id)
);
CREATE TABLE password_attempts (
	id INTEGER NOT NULL, 
	browser TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	CONSTRAINT pk_password_attempts PRIMARY KEY (id)
);
CREATE TABLE payments (
	fingerprint TEXT NOT NULL, 
	purpose TEXT NOT NULL, 
	batch_id INTEGER NOT NULL, 
	cents INTEGER NOT NULL, 
	CONSTRAINT pk_payments PRIMARY KEY (fingerprint, purpose), 
	CONSTRAINT fk_payments_batch_id FOREIGN KEY(batch_id) REFERENCES batches (id)
);
CREATE TABLE protocols (
	id TEXT NOT NULL, 
	content TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_protocols PRIMARY KEY (id)
);
INSERT INTO "protocols" VALUES('b32b7e409c2fb5d3','{"details":{"title":"Wary demo","contact":"the person who started this demo","recruiter":["plain","prolific"],"consent_statements":["I have read the information above.","I agree that what I do here is stored on the computer that runs this demo."],"quota":null,"abandon_after_minutes":30.0,"counterbalance":[],"demo":true,"id":"ca771152","codes":{"completed":"DEMO-DONE","no_consent":"DEMO-NO-CONSENT","wrong_device":"DEMO-DEVICE","screened_out":"DEMO-SCREENED"},"returns":{"sona":null,"connect":null},"pay":{"currency":"GBP","reward":0.0,"bonus_cap":5.0},"device":{"min_width":900,"min_height":500}},"consent":"# Try a study as a participant would\n\nThis demo takes about {minutes} minutes. You will fly a ship through asteroid belts, blow up balloons, choose\nbetween boxes and answer a question. A real study has longer games and whole questionnaires.\n\nYour choices and answers are stored under a random name, on the computer that runs the demo and nowhere\nelse. No money is paid. You can stop at any time, or reload any page to see that your place is kept.\n","debrief":"# That was the demo\n\nThe games measure how people learn where danger lies, and how much they plan around their own possible\nmistakes. Researchers relate both to anxiety.\n\n## If you would like support\n\nQuestions about worry or mood can stir up difficult feelings. Nothing here was a diagnosis. If you are\ntroubled by how you feel, your doctor is a good place to start. These services are free and always open:\n\n- **United Kingdom and Ireland:** Samaritans, 116 123\n- **United States and Canada:** call or text 988\n- **Elsewhere:** findahelpline.com lists services by country\n\nIf you are in danger now, call your local emergency number.\n","conditions":{"":[{"name":"asteroids","kind":"asteroids","block":"asteroids","settings":{"trials":6,"schedule":null,"schedule_seed":0,"max_bonus":0.0},"materials":{"top":[null,null,null,1,2,3,null],"bottom":[19,18,22,null,null,20,22]},"column_prefix":""},{"name":"bart","kind":"bart","block":"bart","settings":{"bonus_per_100_points":0.0,"design":"paper","balloons":2},"materials":{},"column_prefix":""},{"name":"free-choice","kind":"free-choice","block":"free-choice","settings":{"bonus_per_100_points":0.0,"design":"blocks","blocks":1,"trials_per_block":3,"starting_points":300},"materials":{},"column_prefix":""},{"name":"audit","kind":"questionnaire","block":"audit","settings":{"instrument":"audit","attention_checks":[],"per_page":8},"materials":{"wording":{"title":"Green spaces","language":"en","instructed":"To show that you are reading, please choose “{option}” here.","infrequency":"","parts":[{"instructions":"Choose the closest answer.","options":["No days","One","Two or three","Four or five","Six or seven"],"items":{"1":"When the weather is fine, how many days a week do you visit a park?"}}],"stand_in":"standin_parks"}},"column_prefix":""},{"name":"predator","kind":"predator","block":"predator","settings":{"bonus_per_100_points":0.5,"trials":4},"materials":{},"column_prefix":""}]},"reading_minutes":0.7916666666666666}',1.79890201531401681903e+09);
CREATE TABLE records (
	run_id INTEGER NOT NULL, 
	step_index INTEGER NOT NULL, 
	seq INTEGER NOT NULL, 
	entry TEXT NOT NULL, 
	skipped BOOLEAN NOT NULL, 
	received_at DOUBLE NOT NULL, 
	CONSTRAINT pk_records PRIMARY KEY (run_id, step_index, seq), 
	CONSTRAINT fk_records_run_id FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "records" VALUES(1,0,0,'{"attempts":1}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,0,1,'{"belt":0,"trace":[300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,314,328,343,357,371,386,400,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415],"hits":[],"integrity":10000,"score":400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,0,2,'{"belt":1,"trace":[410,405,400,395,391,386,381,376,371,367,362,357,352,347,343,338,333,328,323,319,314,309,304,299,295,290,285,280,275,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,285,300,315,330,345,360,375,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390],"hits":[],"integrity":10000,"score":800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5483}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,0,3,'{"belt":2,"trace":[390,390,391,391,391,392,392,392,393,393,394,394,394,395,395,395,396,396,396,397,397,398,398,398,399,399,399,400,400,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,412,423,434,445,456,467,478,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490],"hits":[],"integrity":10000,"score":1200,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.3317}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,0,4,'{"belt":3,"trace":[488,486,484,482,481,479,477,475,474,472,470,468,467,465,463,461,459,458,456,454,452,451,449,447,445,444,442,440,438,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437],"hits":[[207,16],[207,17],[207,18]],"integrity":7033,"score":1600,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.2717}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,0,5,'{"belt":4,"trace":[435,434,433,432,431,430,429,428,427,426,424,423,422,421,420,419,418,417,416,415,413,412,411,410,409,408,407,406,405,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404],"hits":[[207,15],[207,16]],"integrity":5273,"score":2000,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.3267}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,0,6,'{"belt":5,"trace":[397,390,384,377,370,364,357,350,344,337,331,324,317,311,304,297,291,284,277,271,264,258,251,244,238,231,224,218,211,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,198,192,186,180,173,167,161,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155],"hits":[],"integrity":5513,"score":2400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.6583}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,0,7,'{"belt":6,"trace":[159,164,168,173,177,182,186,191,195,200,204,209,213,218,223,227,232,236,241,245,250,254,259,263,268,272,277,281,286,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291],"hits":[[207,11],[207,12]],"integrity":3753,"score":2800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.515}',0,1.79890201673448085783e+09);
INSERT INTO "records" VALUES(1,1,0,'{"attempts":1}',0,1.79890201687726497643e+09);
INSERT INTO "records" VALUES(1,1,1,'{"colour":"blue","hazard_mean":16,"decisions":[{"trial":1,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":260.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":288.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":491.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":325.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":4,"pot":5,"gain":1,"risk":0.0,"go":0,"failed":0,"points":5,"total":5,"rt":484.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}],"ending":{"max_pumps":19,"burst_point":18}}',0,1.79890201687726497643e+09);
INSERT INTO "records" VALUES(1,1,2,'{"colour":"blue","hazard_mean":16,"decisions":[{"trial":2,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":5,"rt":228.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":5,"rt":771.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":5,"rt":538.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":5,"rt":417.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":4,"pot":5,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":5,"rt":334.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":5,"pot":6,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":5,"rt":466.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":6,"pot":7,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":5,"rt":369.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":7,"pot":8,"gain":1,"risk":0.0,"go":0,"failed":0,"points":8,"total":13,"rt":301.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}],"ending":{"max_pumps":19,"burst_point":17}}',0,1.79890201687726497643e+09);
INSERT INTO "records" VALUES(1,2,0,'{"attempts":1}',0,1.79890201689823818207e+09);
INSERT INTO "records" VALUES(1,2,1,'{"trial":1,"rt":710.0,"hidden":0,"option":"free"}',0,1.79890201689823818207e+09);
INSERT INTO "records" VALUES(1,2,2,'{"trial":1,"rt":729.0,"hidden":0,"block":1,"symbols":{"a":"bell","b":"drop","fixed":"moon"},"sides":{"free":"left","a":"left","b":"right","fixed":"left"},"arm":"b","outcomes":{"a":10,"b":-12},"means":{"a":1.0,"b":-1.0,"fixed":0.6},"total":288}',0,1.79890201689823818207e+09);
INSERT INTO "records" VALUES(1,2,3,'{"trial":2,"rt":1392.0,"hidden":0,"option":"free"}',0,1.79890201689823818207e+09);
INSERT INTO "records" VALUES(1,2,4,'{"trial":2,"rt":312.0,"hidden":0,"block":1,"symbols":{"a":"bell","b":"drop","fixed":"moon"},"sides":{"free":"left","a":"right","b":"left","fixed":"right"},"arm":"a","outcomes":{"a":8,"b":-12},"means":{"a":1.0,"b":-1.0,"fixed":0.6},"total":296}',0,1.79890201689823818207e+09);
INSERT INTO "records" VALUES(1,2,5,'{"trial":3,"rt":823.0,"hidden":0,"option":"free"}',0,1.79890201689823818207e+09);
INSERT INTO "records" VALUES(1,2,6,'{"trial":3,"rt":553.0,"hidden":0,"block":1,"symbols":{"a":"bell","b":"drop","fixed":"moon"},"sides":{"free":"right","a":"left","b":"right","fixed":"left"},"arm":"a","outcomes":{"a":9,"b":-9},"means":{"a":1.0,"b":-1.0,"fixed":0.6},"total":305}',0,1.79890201689823818207e+09);
INSERT INTO "records" VALUES(1,3,1,'{"page":0,"wording":"stand-in","ms":4747,"prompted":false,"honeypot":false,"answers":{"standin_parks_1":{"value":3,"ms":3847,"changes":0}}}',0,1.79890201694307041166e+09);
INSERT INTO "records" VALUES(1,4,0,'{"attempts":1}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,1,'{"trial":1,"rung":0,"pot":0,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":0,"rt":560.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,2,'{"trial":1,"rung":1,"pot":1,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":0,"rt":516.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,3,'{"trial":1,"rung":2,"pot":2,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":0,"rt":540.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,4,'{"trial":1,"rung":3,"pot":3,"gain":1,"risk":0.15,"go":0,"failed":0,"points":3,"total":3,"rt":563.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,5,'{"trial":2,"rung":0,"pot":0,"gain":1,"risk":0.1,"go":1,"failed":1,"points":0,"total":3,"rt":538.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,6,'{"trial":3,"rung":0,"pot":0,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":3,"rt":423.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,7,'{"trial":3,"rung":1,"pot":1,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":3,"rt":385.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,8,'{"trial":3,"rung":2,"pot":2,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":3,"rt":518.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,9,'{"trial":3,"rung":3,"pot":3,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":3,"rt":319.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,10,'{"trial":3,"rung":4,"pot":4,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":3,"rt":450.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,11,'{"trial":3,"rung":5,"pot":5,"gain":1,"risk":0.1,"go":1,"failed":0,"points":6,"total":9,"rt":444.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(1,4,12,'{"trial":4,"rung":0,"pot":0,"gain":1,"risk":0.15,"go":1,"failed":1,"points":0,"total":9,"rt":423.0,"hidden":0}',0,1.7989020170376985073e+09);
INSERT INTO "records" VALUES(2,0,0,'{"attempts":1}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,0,1,'{"belt":0,"trace":[300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,314,328,343,357,371,386,400,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415],"hits":[],"integrity":10000,"score":400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,0,2,'{"belt":1,"trace":[410,405,400,395,391,386,381,376,371,367,362,357,352,347,343,338,333,328,323,319,314,309,304,299,295,290,285,280,275,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,271,285,300,315,330,345,360,375,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390,390],"hits":[],"integrity":10000,"score":800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5483}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,0,3,'{"belt":2,"trace":[390,390,391,391,391,392,392,392,393,393,394,394,394,395,395,395,396,396,396,397,397,398,398,398,399,399,399,400,400,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,401,412,423,434,445,456,467,478,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490,490],"hits":[],"integrity":10000,"score":1200,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.3317}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,0,4,'{"belt":3,"trace":[488,486,484,482,481,479,477,475,474,472,470,468,467,465,463,461,459,458,456,454,452,451,449,447,445,444,442,440,438,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437,437],"hits":[[207,16],[207,17],[207,18]],"integrity":7033,"score":1600,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.2717}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,0,5,'{"belt":4,"trace":[435,434,433,432,431,430,429,428,427,426,424,423,422,421,420,419,418,417,416,415,413,412,411,410,409,408,407,406,405,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404,404],"hits":[[207,15],[207,16]],"integrity":5273,"score":2000,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.3267}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,0,6,'{"belt":5,"trace":[397,390,384,377,370,364,357,350,344,337,331,324,317,311,304,297,291,284,277,271,264,258,251,244,238,231,224,218,211,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,205,198,192,186,180,173,167,161,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155,155],"hits":[],"integrity":5513,"score":2400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.6583}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,0,7,'{"belt":6,"trace":[159,164,168,173,177,182,186,191,195,200,204,209,213,218,223,227,232,236,241,245,250,254,259,263,268,272,277,281,286,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291,291],"hits":[[207,11],[207,12]],"integrity":3753,"score":2800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.515}',0,1.79890201714751076693e+09);
INSERT INTO "records" VALUES(2,1,0,'{"attempts":1}',0,1798902017.17016);
INSERT INTO "records" VALUES(2,1,1,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}]}',0,1798902017.17016);
INSERT INTO "records" VALUES(2,1,2,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}]}',0,1798902017.17016);
INSERT INTO "records" VALUES(2,1,3,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}]}',0,1798902017.17016);
INSERT INTO "records" VALUES(2,1,4,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":0,"failed":0,"points":4,"total":4,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}],"ending":{"max_pumps":19,"burst_point":18}}',0,1798902017.17016);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	pseudonym TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	status TEXT NOT NULL, 
	ticket TEXT NOT NULL, 
	resume_code TEXT NOT NULL, 
	receipt_code TEXT NOT NULL, 
	protocol_id TEXT NOT NULL, 
	condition TEXT NOT NULL, 
	step_order TEXT NOT NULL, 
	seed BIGINT NOT NULL, 
	step_index INTEGER NOT NULL, 
	next_seq INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	writer TEXT NOT NULL, 
	flags TEXT NOT NULL, 
	bonus DOUBLE NOT NULL, 
	exclusion_reason TEXT, 
	pay_held BOOLEAN NOT NULL, 
	consented_at DOUBLE NOT NULL, 
	last_seen_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	CONSTRAINT fk_runs_protocol_id FOREIGN KEY(protocol_id) REFERENCES protocols (id), 
	CONSTRAINT uq_runs_pseudonym UNIQUE (pseudonym), 
	CONSTRAINT uq_runs_receipt_code UNIQUE (receipt_code), 
	CONSTRAINT uq_runs_resume_code UNIQUE (resume_code), 
	CONSTRAINT uq_runs_ticket UNIQUE (ticket)
);
INSERT INTO "runs" VALUES(1,'p5v6dbycyn','pilot','complete','7fce708f87afc5e7c66f2de713d7a062','KTMB-8J84-2AF5','2HNY-SMQE-P66U','b32b7e409c2fb5d3','','asteroids bart free-choice audit predator',1603541215753258,5,13,'{"trial":5,"total":9,"hidden":false,"last":{"trial":4,"steps":1,"failed":true,"pot":0},"rung":0}','811a687924e258cb','',0.045,NULL,0,1.79890201540801405902e+09,1.7989020170376985073e+09,1.7989020170376985073e+09);
INSERT INTO "runs" VALUES(2,'p2h5r9ng8b','pilot','in_progress','851e74ba401ba02e9b0f51aad7e3c2aa','Q6XD-JK3A-QYYW','F26P-XVNU-CMVW','b32b7e409c2fb5d3','','asteroids bart free-choice audit predator',2171085454608237,1,5,'{"trial":2,"total":4,"hidden":false,"last":{"trial":1,"steps":3,"failed":false,"pot":4},"rung":0}','3481f543943bf713','',0.0,NULL,0,1.79890201707859492298e+09,1798902017.17016,NULL);
CREATE TABLE sign_ins (
	token_hash TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (token_hash)
);
CREATE TABLE study (
	id INTEGER NOT NULL, 
	secret TEXT NOT NULL, 
	status TEXT NOT NULL, 
	protocol_id TEXT, 
	CONSTRAINT pk_study PRIMARY KEY (id), 
	CONSTRAINT fk_study_protocol_id FOREIGN KEY(protocol_id) REFERENCES protocols (id)
);
INSERT INTO "study" VALUES(1,'for tests only','pilot','b32b7e409c2fb5d3');
CREATE INDEX ix_payments_batch_id ON payments (batch_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
