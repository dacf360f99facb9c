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
INSERT INTO "alembic_version" VALUES('0002');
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
	scrubbed BOOLEAN NOT NULL, erased_at DOUBLE DEFAULT '0' NOT NULL, 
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
INSERT INTO "finished_steps" VALUES(1,0,'asteroids','{"belt":7,"y":14,"integrity":3233,"score":2800,"best":2800,"slow":0,"left":false,"skipped":false,"moments":[6,4.7066,3.8817633399999996]}',0,1.79890202934334111212e+09);
INSERT INTO "finished_steps" VALUES(1,1,'bart','{"trial":3,"total":11,"hidden":false,"last":{"trial":2,"steps":3,"failed":false,"pot":4},"rung":0}',0,1.79890202949264764792e+09);
INSERT INTO "finished_steps" VALUES(1,2,'free-choice','{"trial":4,"total":299,"hidden":false,"last":{"trial":3,"option":"free","arm":"a","outcomes":{"a":4,"b":1}},"option":null}',0,1.79890202952413487437e+09);
INSERT INTO "finished_steps" VALUES(1,3,'audit','{"page":1,"tally":{"ms":3710,"answered":1,"likert":1,"options":[3],"failed":0,"honeypot":false}}',0,1.79890202958333277703e+09);
INSERT INTO "finished_steps" VALUES(1,4,'predator','{"trial":5,"total":2,"hidden":false,"last":{"trial":4,"steps":6,"failed":true,"pot":5},"rung":0}',0,1.79890202968918275832e+09);
INSERT INTO "finished_steps" VALUES(2,0,'asteroids','{"belt":7,"y":14,"integrity":3233,"score":2800,"best":2800,"slow":0,"left":false,"skipped":false,"moments":[6,4.7066,3.8817633399999996]}',0,1.79890202979093170171e+09);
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
INSERT INTO "protocols" VALUES('f2320a53e49f924e','{"details":{"title":"Wary demo","contact":"the person who started this demo","recruiter":["plain","prolific"],"consent_statements":["I have read the information above.","I agree that what I do here is stored on the computer that runs this demo."],"quota":null,"abandon_after_minutes":30.0,"counterbalance":[],"demo":true,"id":"f7c5ee06","codes":{"completed":"DEMO-DONE","no_consent":"DEMO-NO-CONSENT","wrong_device":"DEMO-DEVICE","screened_out":"DEMO-SCREENED"},"returns":{"sona":null,"connect":null},"pay":{"currency":"GBP","reward":0.0,"bonus_cap":5.0},"device":{"min_width":900,"min_height":500}},"consent":"# Try a study as a participant would\n\nThis demo takes about {minutes} minutes. You will fly a ship through asteroid belts, blow up balloons, choose\nbetween boxes and answer a question. A real study has longer games and whole questionnaires.\n\nYour choices and answers are stored under a random name, on the computer that runs the demo and nowhere\nelse. No money is paid. You can stop at any time, or reload any page to see that your place is kept.\n","debrief":"# That was the demo\n\nThe games measure how people learn where danger lies, and how much they plan around their own possible\nmistakes. Researchers relate both to anxiety.\n\n## If you would like support\n\nQuestions about worry or mood can stir up difficult feelings. Nothing here was a diagnosis. If you are\ntroubled by how you feel, your doctor is a good place to start. These services are free and always open:\n\n- **United Kingdom and Ireland:** Samaritans, 116 123\n- **United States and Canada:** call or text 988\n- **Elsewhere:** findahelpline.com lists services by country\n\nIf you are in danger now, call your local emergency number.\n","conditions":{"":[{"name":"asteroids","kind":"asteroids","block":"asteroids","settings":{"trials":6,"schedule":null,"schedule_seed":0,"max_bonus":0.0},"materials":{"top":[null,null,null,1,2,3,null],"bottom":[19,18,22,null,null,20,22]},"column_prefix":""},{"name":"bart","kind":"bart","block":"bart","settings":{"bonus_per_100_points":0.0,"design":"paper","balloons":2},"materials":{},"column_prefix":""},{"name":"free-choice","kind":"free-choice","block":"free-choice","settings":{"bonus_per_100_points":0.0,"design":"blocks","blocks":1,"trials_per_block":3,"starting_points":300},"materials":{},"column_prefix":""},{"name":"audit","kind":"questionnaire","block":"audit","settings":{"instrument":"audit","attention_checks":[],"per_page":8},"materials":{"wording":{"title":"Green spaces","language":"en","instructed":"To show that you are reading, please choose “{option}” here.","infrequency":"","parts":[{"instructions":"Choose the closest answer.","options":["No days","One","Two or three","Four or five","Six or seven"],"items":{"1":"When the weather is fine, how many days a week do you visit a park?"}}],"stand_in":"standin_parks"}},"column_prefix":""},{"name":"predator","kind":"predator","block":"predator","settings":{"bonus_per_100_points":0.5,"trials":4},"materials":{},"column_prefix":""}]},"reading_minutes":0.7916666666666666}',1.79890202728868460651e+09);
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
INSERT INTO "records" VALUES(1,0,0,'{"attempts":1}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,0,1,'{"belt":0,"trace":[300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,314,328,343,357,371,386,400,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415],"hits":[],"integrity":10000,"score":400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,0,2,'{"belt":1,"trace":[406,397,388,380,371,362,354,345,336,328,319,310,301,293,284,275,267,258,249,241,232,223,214,206,197,188,180,171,162,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154],"hits":[[207,5],[207,6]],"integrity":8033,"score":800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.7433}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,0,3,'{"belt":2,"trace":[157,161,165,168,172,176,179,183,187,191,194,198,202,205,209,213,216,220,224,228,231,235,239,242,246,250,253,257,261,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265],"hits":[[207,10],[207,11]],"integrity":6273,"score":1200,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5583}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,0,4,'{"belt":3,"trace":[265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265],"hits":[[207,10],[207,11]],"integrity":4513,"score":1600,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5583}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,0,5,'{"belt":4,"trace":[258,251,244,238,231,224,218,211,204,198,191,184,177,171,164,157,151,144,137,131,124,117,110,104,97,90,84,77,70,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65],"hits":[],"integrity":4753,"score":2000,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.8933}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,0,6,'{"belt":5,"trace":[63,61,59,58,56,54,53,51,49,48,46,44,42,41,39,37,36,34,32,31,29,27,25,24,22,20,19,17,15,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,23,33,42,52,61,71,80,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90],"hits":[],"integrity":4993,"score":2400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.9767}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,0,7,'{"belt":6,"trace":[87,84,82,79,77,74,72,69,67,64,62,59,57,54,52,49,46,44,41,39,36,34,31,29,26,24,21,19,16,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14],"hits":[[207,0],[207,1]],"integrity":3233,"score":2800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.9767}',0,1.79890202934334111212e+09);
INSERT INTO "records" VALUES(1,1,0,'{"attempts":1}',0,1.79890202949264764792e+09);
INSERT INTO "records" VALUES(1,1,1,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":315.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":397.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":282.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":473.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":4,"pot":5,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":427.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":5,"pot":6,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":390.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":1,"rung":6,"pot":7,"gain":1,"risk":0.0,"go":0,"failed":0,"points":7,"total":7,"rt":469.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}],"ending":{"max_pumps":19,"burst_point":18}}',0,1.79890202949264764792e+09);
INSERT INTO "records" VALUES(1,1,2,'{"colour":"blue","hazard_mean":8,"decisions":[{"trial":2,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":7,"rt":325.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":7,"rt":309.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":7,"rt":609.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0},{"trial":2,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":0,"failed":0,"points":4,"total":11,"rt":609.0,"hidden":0,"next_gain":1,"next_risk":6.106226635438361e-16,"ahead":0}],"ending":{"max_pumps":19,"burst_point":10}}',0,1.79890202949264764792e+09);
INSERT INTO "records" VALUES(1,2,0,'{"attempts":1}',0,1.79890202952413487437e+09);
INSERT INTO "records" VALUES(1,2,1,'{"trial":1,"rt":428.0,"hidden":0,"option":"free"}',0,1.79890202952413487437e+09);
INSERT INTO "records" VALUES(1,2,2,'{"trial":1,"rt":678.0,"hidden":0,"block":1,"symbols":{"a":"boat","b":"bell","fixed":"pinwheel"},"sides":{"free":"left","a":"left","b":"right","fixed":"left"},"arm":"a","outcomes":{"a":-5,"b":0},"means":{"a":0.0,"b":0.0,"fixed":0.0},"total":295}',0,1.79890202952413487437e+09);
INSERT INTO "records" VALUES(1,2,3,'{"trial":2,"rt":693.0,"hidden":0,"option":"fixed"}',0,1.79890202952413487437e+09);
INSERT INTO "records" VALUES(1,2,4,'{"trial":2,"rt":1323.0,"hidden":0,"block":1,"symbols":{"a":"boat","b":"bell","fixed":"pinwheel"},"sides":{"free":"right","a":"right","b":"left","fixed":"right"},"arm":"fixed","outcomes":{"fixed":0},"means":{"a":0.0,"b":0.0,"fixed":0.0},"total":295}',0,1.79890202952413487437e+09);
INSERT INTO "records" VALUES(1,2,5,'{"trial":3,"rt":695.0,"hidden":0,"option":"free"}',0,1.79890202952413487437e+09);
INSERT INTO "records" VALUES(1,2,6,'{"trial":3,"rt":740.0,"hidden":0,"block":1,"symbols":{"a":"boat","b":"bell","fixed":"pinwheel"},"sides":{"free":"left","a":"right","b":"left","fixed":"right"},"arm":"a","outcomes":{"a":4,"b":1},"means":{"a":0.0,"b":0.0,"fixed":0.0},"total":299}',0,1.79890202952413487437e+09);
INSERT INTO "records" VALUES(1,3,1,'{"page":0,"wording":"stand-in","ms":3710,"prompted":false,"honeypot":false,"answers":{"standin_parks_1":{"value":3,"ms":2810,"changes":0}}}',0,1.79890202958333277703e+09);
INSERT INTO "records" VALUES(1,4,0,'{"attempts":1}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,1,'{"trial":1,"rung":0,"pot":0,"gain":1,"risk":0.15,"go":1,"failed":1,"points":0,"total":0,"rt":568.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,2,'{"trial":2,"rung":0,"pot":0,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":0,"rt":654.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,3,'{"trial":2,"rung":1,"pot":1,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":0,"rt":260.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,4,'{"trial":2,"rung":2,"pot":2,"gain":1,"risk":0.1,"go":0,"failed":0,"points":2,"total":2,"rt":352.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,5,'{"trial":3,"rung":0,"pot":0,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":2,"rt":312.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,6,'{"trial":3,"rung":1,"pot":1,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":2,"rt":558.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,7,'{"trial":3,"rung":2,"pot":2,"gain":1,"risk":0.1,"go":1,"failed":0,"points":0,"total":2,"rt":508.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,8,'{"trial":3,"rung":3,"pot":3,"gain":1,"risk":0.1,"go":1,"failed":1,"points":0,"total":2,"rt":528.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,9,'{"trial":4,"rung":0,"pot":0,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":2,"rt":535.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,10,'{"trial":4,"rung":1,"pot":1,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":2,"rt":579.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,11,'{"trial":4,"rung":2,"pot":2,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":2,"rt":433.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,12,'{"trial":4,"rung":3,"pot":3,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":2,"rt":456.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,13,'{"trial":4,"rung":4,"pot":4,"gain":1,"risk":0.15,"go":1,"failed":0,"points":0,"total":2,"rt":574.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(1,4,14,'{"trial":4,"rung":5,"pot":5,"gain":1,"risk":0.15,"go":1,"failed":1,"points":0,"total":2,"rt":482.0,"hidden":0}',0,1.79890202968918275832e+09);
INSERT INTO "records" VALUES(2,0,0,'{"attempts":1}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,0,1,'{"belt":0,"trace":[300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,300,314,328,343,357,371,386,400,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415,415],"hits":[],"integrity":10000,"score":400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,0,2,'{"belt":1,"trace":[406,397,388,380,371,362,354,345,336,328,319,310,301,293,284,275,267,258,249,241,232,223,214,206,197,188,180,171,162,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154,154],"hits":[[207,5],[207,6]],"integrity":8033,"score":800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.7433}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,0,3,'{"belt":2,"trace":[157,161,165,168,172,176,179,183,187,191,194,198,202,205,209,213,216,220,224,228,231,235,239,242,246,250,253,257,261,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265],"hits":[[207,10],[207,11]],"integrity":6273,"score":1200,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5583}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,0,4,'{"belt":3,"trace":[265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265,265],"hits":[[207,10],[207,11]],"integrity":4513,"score":1600,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.5583}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,0,5,'{"belt":4,"trace":[258,251,244,238,231,224,218,211,204,198,191,184,177,171,164,157,151,144,137,131,124,117,110,104,97,90,84,77,70,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,64,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65,65],"hits":[],"integrity":4753,"score":2000,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.8933}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,0,6,'{"belt":5,"trace":[63,61,59,58,56,54,53,51,49,48,46,44,42,41,39,37,36,34,32,31,29,27,25,24,22,20,19,17,15,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,23,33,42,52,61,71,80,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90,90],"hits":[],"integrity":4993,"score":2400,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.9767}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,0,7,'{"belt":6,"trace":[87,84,82,79,77,74,72,69,67,64,62,59,57,54,52,49,46,44,41,39,36,34,31,29,26,24,21,19,16,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14,14],"hits":[[207,0],[207,1]],"integrity":3233,"score":2800,"frame_rate":60.0,"longest_frame_ms":17,"focus_losses":0,"seen_before":false,"position":0.9767}',0,1.79890202979093170171e+09);
INSERT INTO "records" VALUES(2,1,0,'{"attempts":1}',0,1.79890202982617878916e+09);
INSERT INTO "records" VALUES(2,1,1,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":0,"pot":1,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}]}',0,1.79890202982617878916e+09);
INSERT INTO "records" VALUES(2,1,2,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":1,"pot":2,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}]}',0,1.79890202982617878916e+09);
INSERT INTO "records" VALUES(2,1,3,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":2,"pot":3,"gain":1,"risk":0.0,"go":1,"failed":0,"points":0,"total":0,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}]}',0,1.79890202982617878916e+09);
INSERT INTO "records" VALUES(2,1,4,'{"colour":"orange","hazard_mean":16,"decisions":[{"trial":1,"rung":3,"pot":4,"gain":1,"risk":0.0,"go":0,"failed":0,"points":4,"total":4,"rt":300.0,"hidden":0,"next_gain":1,"next_risk":0.0,"ahead":0}],"ending":{"max_pumps":19,"burst_point":17}}',0,1.79890202982617878916e+09);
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
	finished_at DOUBLE, author TEXT DEFAULT '' NOT NULL, 
	CONSTRAINT fk_runs_protocol_id FOREIGN KEY(protocol_id) REFERENCES protocols (id), 
	CONSTRAINT uq_runs_pseudonym UNIQUE (pseudonym), 
	CONSTRAINT uq_runs_receipt_code UNIQUE (receipt_code), 
	CONSTRAINT uq_runs_resume_code UNIQUE (resume_code), 
	CONSTRAINT uq_runs_ticket UNIQUE (ticket)
);
INSERT INTO "runs" VALUES(1,'pmpusdth4m','pilot','complete','106c83103d8af977f0048ab20f8c8370','WQJ3-6JBG-VZPB','KJ6H-HRV3-HAK3','f2320a53e49f924e','','asteroids bart free-choice audit predator',8493627587772863,5,15,'{"trial":5,"total":2,"hidden":false,"last":{"trial":4,"steps":6,"failed":true,"pot":5},"rung":0}','d2365e61a911a913','',0.01,NULL,0,1.79890202747839140886e+09,1.79890202968918275832e+09,1.79890202968918275832e+09,'');
INSERT INTO "runs" VALUES(2,'pk9u3jrfu9','pilot','in_progress','30ad239c02b24347cb4607c26c662033','Q6ZQ-3ZQZ-DBEK','88TW-VBBD-FWVR','f2320a53e49f924e','','asteroids bart free-choice audit predator',2462080809073174,1,5,'{"trial":2,"total":4,"hidden":false,"last":{"trial":1,"steps":3,"failed":false,"pot":4},"rung":0}','caeaf9b057930434','',0.0,NULL,0,1.79890202973340392108e+09,1.79890202982617878916e+09,NULL,'');
CREATE TABLE sign_ins (
	token_hash TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_sign_ins PRIMARY KEY (token_hash)
);
CREATE TABLE study (
	id INTEGER NOT NULL, 
	secret TEXT NOT NULL, 
	status TEXT NOT NULL, 
	protocol_id TEXT, home TEXT, 
	CONSTRAINT pk_study PRIMARY KEY (id), 
	CONSTRAINT fk_study_protocol_id FOREIGN KEY(protocol_id) REFERENCES protocols (id)
);
INSERT INTO "study" VALUES(1,'for tests only','pilot','f2320a53e49f924e',NULL);
CREATE INDEX ix_payments_batch_id ON payments (batch_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
